"""The scattering of cylinders with sasmodels, which joins its kernel from many files."""
import numpy as np
from sasmodels.core import load_model
from sasmodels.direct_model import call_kernel

model = load_model("cylinder", dtype="single", platform="ocl")
kernel = model.make_kernel([np.logspace(-3, -1, 200)])
print("%.1f" % call_kernel(kernel, {"radius": 20, "radius_pd": .1, "radius_pd_n": 10}).sum())
