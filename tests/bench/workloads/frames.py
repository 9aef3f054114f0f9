"""Takes the median around each pixel of a detector's frames, with silx."""
import numpy as np
from silx.opencl.medfilt import MedianFilter2D

frames = np.random.RandomState(0).rand(8, 256, 256).astype("f")
median = MedianFilter2D(frames.shape[1:], (5, 5), platformid=0, deviceid=0)
print(sum(median.medfilt2d(frame).sum() for frame in frames))
