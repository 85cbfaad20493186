"""`python -m testlab` is the `testlab` command."""

import os
import sys

from testlab._binary import find_binary

if __name__ == "__main__":
    os.execv(find_binary(), ["testlab", *sys.argv[1:]])
