package io.batchmill.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.batchmill.jobs.job.ClusterRun;
import io.batchmill.jobs.job.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessSpec;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

@EnabledIf("helmIsInstalled")
class ChartTest {
  private static final String JOB = "--set-file=job=../docker/job.yaml";
  private static final String MONITOR = "--set=podMonitor.enabled=true";
  private static final String SERVE = "--set=serve.enabled=true,serve.token.secret=clients";
  private static final String POD = "/spec/podTemplate/spec";

  @TempDir Path folder;

  static boolean helmIsInstalled() throws Exception {
    return Command.run("sh", "-c", "command -v helm").status() == 0;
  }

  @Test
  void theJobManagerIsGivenAValidJobFile() throws Exception {
    Map<String, JsonNode> kinds = render(JOB);
    JsonNode job = kinds.get("FlinkDeployment").at("/spec/job");
    assertThat(job.path("entryClass").asText()).isEqualTo(ClusterRun.class.getName());
    String name = Path.of(job.at("/args/0").asText()).getFileName().toString();
    Path file =
        Files.writeString(
            folder.resolve(name), kinds.get("ConfigMap").path("data").path(name).asText());
    String override = job.at("/args/1").asText().substring("-D".length());
    assertThat(Job.load(file, List.of(override)).feeds()).hasSize(2);
  }

  @Test
  void theJobFileStaysAsItIsAndAChangeToItUpgradesTheJob() throws Exception {
    String text = "  # {{ .Values.state }} é <&>\r\nidle: off\nseed: 9007199254740993 ${NAME}\n\n";
    Map<String, JsonNode> kinds =
        render("--set-file=job=" + Files.writeString(folder.resolve("odd.yaml"), text));
    assertThat(kinds.get("ConfigMap").at("/data/mill.yaml").asText()).isEqualTo(text);
    assertThat(kinds.get("FlinkDeployment").path("spec"))
        .isNotEqualTo(render(JOB).get("FlinkDeployment").path("spec"));
  }

  @Test
  void byDefaultStateIsOnAVolumeAndThePodsMayUseOnlyConfigMaps() throws Exception {
    Map<String, JsonNode> kinds = render(JOB);
    JsonNode deployment = kinds.get("FlinkDeployment");
    assertThat(deployment.at("/spec/flinkConfiguration/high-availability.storageDir").asText())
        .isEqualTo("file:///var/lib/batchmill/team/mill/ha");
    assertThat(deployment.at(POD).findValuesAsText("claimName"))
        .containsExactly(kinds.get("PersistentVolumeClaim").at("/metadata/name").asText());
    assertThat(kinds.get("Role").findValues("resources")).hasToString("[[\"configmaps\"]]");
  }

  @Test
  void flinkLeavesTheGraphItsShareOfTheMemory() throws Exception {
    JsonNode deployment = render(JOB, "--values=../helm/production.yaml").get("FlinkDeployment");
    Configuration flink = new Configuration();
    deployment
        .at("/spec/flinkConfiguration")
        .forEachEntry((key, value) -> flink.setString(key, value.asText()));
    flink.setString(
        "taskmanager.memory.process.size",
        deployment.at("/spec/taskManager/resource/memory").asText());
    TaskExecutorProcessSpec memory = TaskExecutorProcessUtils.processSpecFromConfig(flink);
    assertThat(memory.getJvmOverheadSize().getMebiBytes()).isEqualTo((int) (0.7 * 16 * 1024));
    assertThat(memory.getJvmHeapMemorySize().getMebiBytes()).isBetween(3000, 3500);
    assertThat(deployment.findValuesAsText("ephemeral-storage")).containsExactly("60Gi");
  }

  @Test
  void withoutHighAvailabilityThePodsHaveNoRights() throws Exception {
    Map<String, JsonNode> kinds = render(JOB, "--set=highAvailability=false");
    assertThat(kinds).doesNotContainKeys("Role", "RoleBinding");
    assertThat(kinds.get("FlinkDeployment").at(POD + "/automountServiceAccountToken"))
        .hasToString("false");
  }

  @Test
  void theProductionExampleHasObjectStorageSecretsGpusAndAMonitor() throws Exception {
    Map<String, JsonNode> kinds = render(JOB, "--values=../helm/production.yaml");
    JsonNode deployment = kinds.get("FlinkDeployment");
    assertThat(kinds).doesNotContainKey("PersistentVolumeClaim");
    assertThat(deployment.at("/spec/flinkConfiguration/execution.checkpointing.dir").asText())
        .isEqualTo("s3://my-bucket/batchmill/team/mill/checkpoints");
    assertThat(deployment.at(POD + "/containers/0/envFrom/0/secretRef/name").asText())
        .isEqualTo("kafka-credentials");
    assertThat(deployment.at("/spec/taskManager").findValuesAsText("nvidia.com/gpu"))
        .containsExactly("1");
    assertThat(kinds.get("PodMonitor").at("/spec/selector/matchLabels"))
        .isEqualTo(deployment.at("/spec/podTemplate/metadata/labels"));
  }

  @Test
  void theServersAreOffByDefaultAndLeaveTheJobAsItIs() throws Exception {
    Map<String, JsonNode> without = render(JOB, MONITOR);
    assertThat(without)
        .doesNotContainKeys("serve StatefulSet", "serve Service", "serve PodMonitor");
    assertThat(render(JOB, MONITOR, SERVE)).containsAllEntriesOf(without);
  }

  @Test
  void eachServerHasAVolumeAndAllWhoCallItAgreeOnPortAndToken() throws Exception {
    Map<String, JsonNode> kinds =
        render(JOB, MONITOR, SERVE, "--set=serve.replicas=3,secrets.variables={kafka}");
    JsonNode servers = kinds.get("serve StatefulSet").path("spec");
    JsonNode labels = servers.at("/template/metadata/labels");
    JsonNode container = servers.at("/template/spec/containers/0");
    JsonNode service = kinds.get("serve Service").path("spec");
    JsonNode monitor = kinds.get("serve PodMonitor").path("spec");
    assertThat(servers.path("replicas").asInt()).isEqualTo(3);
    assertThat(container.path("args").valueStream().map(JsonNode::asText))
        .contains(
            kinds.get("FlinkDeployment").at("/spec/job/args/0").asText(),
            "--port=" + container.at("/ports/0/containerPort"),
            "--state-dir=" + container.at("/volumeMounts/2/mountPath").asText() + "/serve");
    assertThat(container.at("/volumeMounts/2/name"))
        .isEqualTo(servers.at("/volumeClaimTemplates/0/metadata/name"));
    assertThat(container.at("/envFrom/0/secretRef/name").asText()).isEqualTo("kafka");
    assertThat(container.at("/readinessProbe/httpGet/path").asText()).isEqualTo("/ready");
    assertThat(List.of(service.path("selector"), monitor.at("/selector/matchLabels")))
        .containsOnly(labels)
        .doesNotContain(kinds.get("PodMonitor").at("/spec/selector/matchLabels"));
    assertThat(
            List.of(service.at("/ports/0/targetPort"), monitor.at("/podMetricsEndpoints/0/port")))
        .containsOnly(container.at("/ports/0/name"));
    assertThat(container.at("/env/0/name").asText()).isEqualTo("BATCHMILL_TOKEN");
    assertThat(container.at("/env/0/valueFrom/secretKeyRef"))
        .hasToString("{\"key\":\"token\",\"name\":\"clients\"}")
        .isEqualTo(monitor.at("/podMetricsEndpoints/0/authorization/credentials"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "job= | job",
        "paralelism=4 | paralelism",
        "taskManager.memory=4 | memory",
        "jobManager.replicas=2,highAvailability=false | needs highAvailability",
        "storage.uri=s3://b,storage.claim=c | not both",
        "serve.enabled=true | needs serve.token.secret",
        "serve.memory=4g | memory",
        "restore.nonce=1 | needs restore.path"
      })
  void wrongValuesAreRefused(String values, String reason) throws Exception {
    Command helm = template("--set=job=text", "--set=" + values);
    assertThat(helm.status()).isNotZero();
    assertThat(helm.text()).contains(reason);
  }

  private static Command template(String... flags) throws Exception {
    List<String> words = new ArrayList<>(List.of("helm", "template", "mill", "../helm/batchmill"));
    words.add("--namespace=team");
    words.addAll(List.of(flags));
    return Command.run(words.toArray(String[]::new));
  }

  private static Map<String, JsonNode> render(String... flags) throws Exception {
    Map<String, JsonNode> kinds = new HashMap<>();
    for (Object document : new Yaml().loadAll(template(flags).output())) {
      JsonNode object = new ObjectMapper().valueToTree(document);
      boolean ofServers = object.at("/metadata/name").asText().endsWith("-serve");
      kinds.put((ofServers ? "serve " : "") + object.path("kind").asText(), object);
    }
    return kinds;
  }
}
