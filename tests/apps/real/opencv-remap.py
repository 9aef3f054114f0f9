"""cv2.remap on a UMat. With "bad", one -inf in the map keeps OpenCV 4.6 from ever returning."""
import sys

import cv2
import numpy as np

assert cv2.ocl.useOpenCL()
image = cv2.GaussianBlur(cv2.UMat(np.random.RandomState(0).rand(240, 320).astype("f")), (5, 5), 1)
x, y = np.meshgrid(np.arange(320, dtype="f"), np.arange(240, dtype="f"))
if sys.argv[1] == "bad":
    y[100, 200] = -np.inf

moved = cv2.remap(image, cv2.UMat(x), cv2.UMat(y), cv2.INTER_NEAREST,
                  borderMode=cv2.BORDER_REFLECT_101)
print(moved.get().sum())
