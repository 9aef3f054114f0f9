"""Integrates an image with pyFAI, by "csr" or "lut". "bad" gives one pixel a wild number."""
import sys

import numpy as np
from pyFAI.azimuthalIntegrator import AzimuthalIntegrator
from pyFAI.detectors import Detector
from pyFAI.opencl.azim_csr import OCL_CSR_Integrator
from pyFAI.opencl.azim_lut import OCL_LUT_Integrator

method, mode = sys.argv[1:]
shape = (512, 512)
image = np.random.RandomState(0).poisson(100, shape).astype("int32")
geometry = AzimuthalIntegrator(dist=.1, poni1=.02, poni2=.02, wavelength=1e-10,
                               detector=Detector(1e-4, 1e-4, max_shape=shape))

if method == "csr":
    engine = geometry.setup_CSR(shape, 200, unit="2th_deg", split="bbox")
    table = tuple(np.array(part) for part in engine.lut)
    if mode == "bad":
        table[1][70000] = np.iinfo("int32").min  # what astype(int32) makes of a NaN
    integrator = OCL_CSR_Integrator
else:
    engine = geometry.setup_LUT(shape, 200, unit="2th_deg", split="bbox")
    table = np.array(engine.lut)
    if mode == "bad":
        table["idx"][120, 7] = np.iinfo("int32").max
    integrator = OCL_LUT_Integrator

on_device = integrator(table, image.size, bin_centers=engine.bin_centers, platformid=0, deviceid=0)
print("%.2f" % on_device.integrate_ng(image).intensity.sum())
