"""Reading files for `elysium import`. `files` recognises the format and calls its reader."""
