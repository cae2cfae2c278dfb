from regweb.cli import main

main()
