from dokhae.cli.main import main

main()
