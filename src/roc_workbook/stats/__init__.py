"""The reference computation, in numpy, with no notion of a cell. NaN stands for undefined."""
