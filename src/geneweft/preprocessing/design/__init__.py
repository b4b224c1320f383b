"""The steps by which `read_design` gives each column its role."""
