from pensieve_docs.cli import main

main()
