"""Lets many sengi commands use one Spark application in turn: spark-submit shared_application.py DRIVER BINARY REQUESTS.

REQUESTS is a named pipe. Each line in it has a named pipe to open when that command has hung up, and the command's SENGI_DRIVER.
"""

import runpy
import sys


def main(driver_file: str, binary: str, requests: str) -> None:
    driver = runpy.run_path(driver_file)
    application = driver["Application"](binary)
    with open(requests, encoding="utf-8") as lines:
        application.start()
        for line in lines:
            done, invitation = line.split(" ", 1)
            application.serve(driver["Link"](invitation), application.context.cancelAllJobs)
            application.shuffles.clear()
            with open(done, "wb"):
                pass
    application.context.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
