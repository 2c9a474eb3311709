from disco_ner.cli.app import main

main()
