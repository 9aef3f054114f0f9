"""silx's median filter."""
import numpy as np
from silx.opencl.medfilt import MedianFilter2D

image = np.random.RandomState(0).rand(96, 128).astype("f")
median = MedianFilter2D(image.shape, (5, 5), platformid=0, deviceid=0)
print("%.1f" % median.medfilt2d(image).sum())
