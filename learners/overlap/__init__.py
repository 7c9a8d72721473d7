"""Whether two tables with some of the same ids share patients, for either kind of study."""
