#!/usr/bin/env python
from rfcr_site.cli import main

if __name__ == "__main__":
    main()
