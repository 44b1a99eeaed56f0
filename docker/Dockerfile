# Flink with the Batchmill job in it, and the server. Build from the repository's root; see docs/deployment.md.

ARG FILE_SYSTEM=s3-fs-presto

FROM eclipse-temurin:25.0.3_9-jdk-noble AS jdk

FROM jdk AS build
RUN apt-get update && apt-get install -y --no-install-recommends curl unzip
WORKDIR /src
COPY . .
RUN ./mvnw -B -q -Dmaven.test.skip=true -pl cluster -am package

FROM build AS build-archive
RUN ./mvnw -B -q -Dmaven.test.skip=true -pl archive -am package \
    && unzip -q archive/target/batchmill.zip -d /tmp

FROM build AS build-gpu
ENV TORNADOVM_HOME=/opt/tornadovm
ADD https://github.com/beehive-lab/TornadoVM/releases/download/v5.2.0-jdk25/tornadovm-5.2.0-jdk25-opencl-linux-amd64.zip /tmp/sdk.zip
RUN unzip -q /tmp/sdk.zip -d /tmp/sdk && mv /tmp/sdk/tornadovm-* "$TORNADOVM_HOME"
# The kernels compile against the API of the very SDK that runs them.
RUN ./mvnw -B -q -N install:install-file -DgeneratePom=true -Dpackaging=jar \
      -DgroupId=io.github.beehive-lab -DartifactId=tornado-api -Dversion=5.2.0-jdk25 \
      -Dfile="$TORNADOVM_HOME/share/java/tornado/tornado-api-5.2.0-jdk25.jar"
RUN ./mvnw -B -q -Dmaven.test.skip=true -pl archive -am package \
    && unzip -q archive/target/batchmill.zip -d /tmp

FROM flink:2.2.1-scala_2.12-java17 AS base
USER root
COPY --from=build /src/cluster/target/batchmill-cluster.jar /opt/flink/usrlib/
COPY --chmod=644 jobs/jvm.args /opt/flink/jvm.args
COPY --chmod=755 docker/run-job /opt/flink/bin/
# Flink's entry point cannot link a plugin on a read-only file system.
ARG FILE_SYSTEM
RUN mkdir "plugins/$FILE_SYSTEM" \
    && cp opt/flink-"$FILE_SYSTEM"-*.jar "plugins/$FILE_SYSTEM/" \
    && install -d -o 9999 -g 9999 /var/lib/batchmill
# Not in config.yaml, which the Kubernetes Operator replaces.
ENV JVM_ARGS=@/opt/flink/jvm.args
USER 9999:9999

FROM base AS gpu
USER root
# The NVIDIA Container Toolkit mounts the driver, but does not register it with OpenCL.
RUN apt-get update && apt-get install -y --no-install-recommends ocl-icd-libopencl1 \
    && rm -rf /var/lib/apt/lists/*
RUN mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd
COPY --from=jdk /opt/java/openjdk /opt/java/jdk25
COPY --from=build-gpu /opt/tornadovm /opt/tornadovm
COPY --from=build-gpu /tmp/batchmill/lib/batchmill-core-*.jar /tmp/batchmill/lib/batchmill-tornado-kernels-*.jar /tmp/batchmill/lib/commons-math3-*.jar /opt/flink/lib/
COPY --chmod=755 scripts/tornado-flags /opt/flink/bin/
ENV JAVA_HOME=/opt/java/jdk25 TORNADOVM_HOME=/opt/tornadovm NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENV PATH=$JAVA_HOME/bin:$PATH LD_PRELOAD=$JAVA_HOME/lib/libjsig.so
# Flink's scripts allow the Security Manager, and JDK 25 does not start if they do.
RUN tornado-flags "/opt/flink/lib/*" >> jvm.args \
    && sed -i 's/ -Djava.security.manager=allow//' bin/config.sh
USER 9999:9999

# The server needs no Flink cluster, so it is the archive on a plain Java.
FROM eclipse-temurin:25.0.3_9-jre-noble AS serve
COPY --from=build-archive /tmp/batchmill /opt/batchmill
ARG FILE_SYSTEM
COPY --from=base /opt/flink/plugins/$FILE_SYSTEM /opt/batchmill/plugins/$FILE_SYSTEM
RUN install -d -o 9999 -g 9999 /var/lib/batchmill
USER 9999:9999
EXPOSE 8090
ENTRYPOINT ["/opt/batchmill/batchmill"]

# Last, so that it is the default.
FROM base AS cpu
