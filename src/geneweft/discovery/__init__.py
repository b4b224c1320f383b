"""What the data show: the steps of the layer below, put together and tested."""
