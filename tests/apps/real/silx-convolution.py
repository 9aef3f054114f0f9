"""silx's convolution, from a copy of its kernels that an #include pulls in.

With "bad", a macro of that copy lacks its lower test.
"""
import sys
from pathlib import Path

import numpy as np
import silx.opencl.utils
from silx.opencl.convolution import Convolution

folder = Path("kernels").absolute()
folder.mkdir(exist_ok=True)
source = Path(silx.opencl.utils.get_cl_file("convolution.cl")).read_text()
if sys.argv[1] == "bad":
    source = source.replace("if (idx_y < 0) idx_y = -idx_y-1; ", "")
(folder / "convolution.cl").write_text(source)
(folder / "top.cl").write_text('// my kernels\n# include "convolution.cl"\n')


class OwnConvolution(Convolution):
    def compile_kernels(self, kernel_files, compile_options):
        super().compile_kernels([str(folder / "top.cl")], [*compile_options, f"-I{folder}"])


silx.opencl.utils.get_cl_file = lambda name: name
image = np.random.RandomState(0).rand(512, 512).astype("f")
convolution = OwnConvolution(image.shape, np.ones(5, "f"), mode="reflect", platformid=0, deviceid=0,
                             extra_options={"dont_use_textures": True})
print("%.1f" % convolution(image).sum())
