# An event loop that is left open says nothing at exit.
import subprocess
import sys

program = "import asyncio; asyncio.set_event_loop(asyncio.new_event_loop())"
print(subprocess.run([sys.executable, "-c", program], capture_output=True).stderr)
