"""TLS connections in memory and over a pair of sockets, with a certificate made for the test."""

import socket
import ssl
import subprocess
import tempfile
import threading

server_context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
with tempfile.TemporaryDirectory() as folder:
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -keyout key -out certificate -subj /CN=Test"
        " -addext subjectAltName=DNS:server.test,IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    server_context.load_cert_chain(f"{folder}/certificate", f"{folder}/key")
    trusting = ssl.create_default_context(cafile=f"{folder}/certificate")


def connect(context, hostname):
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = context.wrap_bio(down, up, server_hostname=hostname)
    server = server_context.wrap_bio(up, down, server_side=True)
    for end in [client, server] * 2:
        try:
            end.do_handshake()
        except ssl.SSLWantReadError:
            continue
    return client, server, down


for context, hostname in [
    (ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), "server.test"),
    (trusting, "other.test"),
    (trusting, "127.0.0.2"),
]:
    try:
        connect(context, hostname)
    except ssl.SSLCertVerificationError as error:
        print(error.library, error.reason, error.verify_code, error.verify_message)

server_context.sni_callback = lambda end, name, context: print("asked for", name)
server_context.set_alpn_protocols(["h2", "http/1.1"])
trusting.set_alpn_protocols(["http/1.1"])
for hostname in "server.test", "127.0.0.1":
    client, server, down = connect(trusting, hostname)
    certificate = client.getpeercert()
    print(client.version(), client.selected_alpn_protocol(), server.getpeercert())
    print(certificate["subject"], certificate["subjectAltName"])
    print(server.write(b"hello"), client.read(2), client.pending(), client.read())

down.write_eof()
try:
    client.read()
except ssl.SSLEOFError as error:
    print(error.errno, error.reason)


def echo(raw):
    with server_context.wrap_socket(raw, server_side=True) as end:
        while piece := end.recv(5000):
            end.sendall(piece)
        end.unwrap()


# One thread reads while another writes more than the sockets can hold.
near, far = socket.socketpair()
echoing = threading.Thread(target=echo, args=[far])
echoing.start()
with trusting.wrap_socket(near, server_hostname="server.test") as client:
    data = bytes(range(256)) * 3000
    writing = threading.Thread(target=client.sendall, args=[data])
    writing.start()
    with client.makefile("rb") as reader:
        print(reader.read(len(data)) == data)
    writing.join()
    client.settimeout(0.01)
    try:
        client.recv(1)
    except TimeoutError as error:
        print(error)
    client.settimeout(None)
    client.unwrap()
echoing.join()
