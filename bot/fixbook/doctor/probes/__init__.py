"""One module for each thing that the doctor looks at. Python 3.8, and the standard library alone."""
