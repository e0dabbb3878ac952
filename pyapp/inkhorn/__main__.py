import sys

from inkhorn.cli.main import main

sys.exit(main())
