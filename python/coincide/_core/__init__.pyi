from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import coefficients as coefficients
from . import compat as compat
from . import data as data
from . import diagnostics as diagnostics
from . import distances as distances
from . import encode as encode
from . import inference as inference
from . import judging as judging
from . import platform as platform
from . import summaries as summaries

_Codes: TypeAlias = NDArray[np.uint32]
_Counts: TypeAlias = NDArray[np.uint64]
_Floats: TypeAlias = NDArray[np.float64]
_Mask: TypeAlias = NDArray[np.bool_]

__version__: str
