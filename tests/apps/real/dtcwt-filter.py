"""Filters the columns of an image with dtcwt."""
import numpy as np
from dtcwt.opencl.lowlevel import colfilter

image = np.random.RandomState(0).rand(512, 512).astype("f")
print("%.0f" % colfilter(image, np.array([.25, .5, .25], "f")).sum())
