"""A priority scheduler whose tasks hand packets along linked queues."""


class Packet:
    def __init__(self, sender, size):
        self.sender = sender
        self.payload = [0] * size
        self.next = None


class Queue:
    def __init__(self):
        self.head = None
        self.tail = None

    def is_empty(self):
        return self.head is None

    def put(self, packet):
        packet.next = None
        if self.is_empty():
            self.head = packet
        else:
            self.tail.next = packet
        self.tail = packet

    def take(self):
        packet = self.head
        self.head = packet.next
        return packet


class Task:
    def __init__(self, name, priority):
        self.name = name
        self.priority = priority
        self.inbox = Queue()
        self.wake_time = 0
        self.runs = 0

    def is_ready(self, now):
        return self.wake_time <= now and not self.inbox.is_empty()

    def run(self, now):
        self.runs += 1
        packet = self.inbox.take()
        self.handle(packet, now).inbox.put(packet)

    def handle(self, packet, now):
        """Works on the packet, and returns the task that gets it next."""
        raise NotImplementedError


class Producer(Task):
    def __init__(self, name, priority, router, seed):
        super().__init__(name, priority)
        self.router = router
        self.state = seed
        for _ in range(3):
            self.inbox.put(Packet(self, 4))

    def handle(self, packet, now):
        for i in range(len(packet.payload)):
            self.state = (self.state * 75 + 74) % 65537
            packet.payload[i] = self.state & 0xFF
        return self.router


class Router(Task):
    def __init__(self, name, priority, devices):
        super().__init__(name, priority)
        self.devices = devices

    def handle(self, packet, now):
        return self.devices[packet.payload[0] % len(self.devices)]


class Device(Task):
    def __init__(self, name, priority, delay):
        super().__init__(name, priority)
        self.delay = delay
        self.checksum = 0

    def handle(self, packet, now):
        for byte in packet.payload:
            self.checksum = (self.checksum * 31 + byte) % 1_000_003
        self.wake_time = now + self.delay
        return packet.sender


class Scheduler:
    def __init__(self, tasks):
        self.tasks = sorted(tasks, key=lambda task: -task.priority)
        self.idle_ticks = 0

    def pick(self, now):
        for task in self.tasks:
            if task.is_ready(now):
                return task
        return None

    def run(self, ticks):
        for now in range(ticks):
            task = self.pick(now)
            if task is None:
                self.idle_ticks += 1
            else:
                task.run(now)


def main():
    devices = [Device("disk", 9, 11), Device("network", 8, 7), Device("screen", 7, 4)]
    router = Router("router", 5, devices)
    producers = [Producer("editor", 2, router, 1), Producer("backup", 1, router, 2)]
    scheduler = Scheduler([*producers, router, *devices])
    scheduler.run(2_000_000)
    for task in scheduler.tasks:
        print(f"{task.name:8} ran {task.runs} times")
    print("idle:", scheduler.idle_ticks)
    print("checksums:", [device.checksum for device in devices])


main()
