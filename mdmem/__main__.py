from mdmem.cli.main import run

run()
