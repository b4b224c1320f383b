"""One file for each sample, as salmon, kallisto, RSEM, STAR, HTSeq and the GDC deliver them."""
