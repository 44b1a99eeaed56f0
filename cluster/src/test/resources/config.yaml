# Flink's settings for the test cluster. The test appends ports and folders.
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
web.submit.enable: false
web.refresh-interval: 200 ms

parallelism.default: 4
taskmanager.numberOfTaskSlots: 3
taskmanager.load-balance.mode: SLOTS
execution.checkpointing.interval: 2 s
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 100000
restart-strategy.fixed-delay.delay: 1 s
heartbeat.interval: 1 s
client.timeout: 5 min
pekko.ask.timeout: 1 min

# Six processes may share two cores, so they idle cheaply.
execution.checkpointing.min-pause: 1 s
execution.buffer-timeout.interval: 400 ms
metrics.fetcher.update-interval: 0 s

# Flink's start scripts would work these out.
taskmanager.cpu.cores: 1
taskmanager.memory.framework.heap.size: 128 mb
taskmanager.memory.framework.off-heap.size: 128 mb
taskmanager.memory.task.heap.size: 512 mb
taskmanager.memory.task.off-heap.size: 0 mb
taskmanager.memory.network.min: 256 mb
taskmanager.memory.network.max: 256 mb
taskmanager.memory.managed.size: 256 mb
taskmanager.memory.jvm-metaspace.size: 256 mb
taskmanager.memory.jvm-overhead.min: 192 mb
taskmanager.memory.jvm-overhead.max: 192 mb
