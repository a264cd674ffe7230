"""Reading: from the names of files to labelled examples."""
