import sys

from inkhorn.cli import main

sys.exit(main())
