"""Every file in this folder is loaded, so a new file is a new patch."""
