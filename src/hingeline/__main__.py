from hingeline.cli.main import main

main()
