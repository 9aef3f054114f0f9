"""Blurs and enlarges an image with OpenCV."""
import cv2
import numpy as np

assert cv2.ocl.useOpenCL()
image = cv2.blur(cv2.UMat(np.random.RandomState(0).rand(480, 640).astype("f")), (3, 3))
print(cv2.resize(image, (1000, 750), interpolation=cv2.INTER_NEAREST).get().sum())
