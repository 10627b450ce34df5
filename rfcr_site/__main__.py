from rfcr_site.cli import main

main()
