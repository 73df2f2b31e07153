import os
import readline
import tempfile


def history():
    count = readline.get_current_history_length()
    return [readline.get_history_item(index) for index in range(count + 2)]


for line in "one", "two", "three", "four":
    readline.add_history(line)
readline.replace_history_item(0, "first")
readline.remove_history_item(1)
print(history())
with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "history")
    try:
        readline.append_history_file(1, path)
    except FileNotFoundError:
        print("not there")
    readline.write_history_file(path)
    readline.set_history_length(3)
    readline.append_history_file(1, path)
    readline.clear_history()
    readline.read_history_file(path)
    print(history(), oct(os.stat(path).st_mode))
