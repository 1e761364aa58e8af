import sys

from coincide._cli import main

sys.exit(main())
