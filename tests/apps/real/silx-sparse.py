"""Makes a sparse matrix dense with silx. "bad" gives one element a wild column."""
import sys

import numpy as np
from scipy.sparse import csr_matrix
from silx.opencl.sparse import CSR

dense = np.random.RandomState(0).rand(200, 256).astype("f")
dense[dense < .9] = 0
sparse = csr_matrix(dense)
if sys.argv[1] == "bad":
    sparse.indices[3000] = 2000000000

converter = CSR(dense.shape, max_nnz=sparse.nnz, platformid=0, deviceid=0)
print("%.1f" % converter.densify(sparse.data, sparse.indices, sparse.indptr).sum())
