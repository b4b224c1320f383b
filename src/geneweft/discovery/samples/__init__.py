"""Whether each sample is sound, and whether a batch speaks louder than the biology."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
