from iort.cli.main import main

main(prog_name="iort")
