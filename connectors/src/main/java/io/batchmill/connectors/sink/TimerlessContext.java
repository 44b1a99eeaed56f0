package io.batchmill.connectors.sink;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobInfo;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.flink.util.concurrent.NeverCompleteFuture;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A writer's context whose timers fire only in {@link #fireTimers}. The Kafka connector's one timer
 * copies a metric twice a second, for which Flink would keep a thread in every subtask.
 */
final class TimerlessContext implements WriterInitContext, ProcessingTimeService {
  private final WriterInitContext context;
  private List<ProcessingTimeCallback> timers = new ArrayList<>();

  TimerlessContext(WriterInitContext context) {
    this.context = context;
  }

  void fireTimers() {
    List<ProcessingTimeCallback> due = timers;
    timers = new ArrayList<>();
    for (ProcessingTimeCallback timer : due) {
      ThrowingRunnable.unchecked(() -> timer.onProcessingTime(getCurrentProcessingTime())).run();
    }
  }

  @Override
  public ScheduledFuture<?> registerTimer(long time, ProcessingTimeCallback timer) {
    timers.add(timer);
    return new NeverCompleteFuture(0);
  }

  @Override
  public long getCurrentProcessingTime() {
    return context.getProcessingTimeService().getCurrentProcessingTime();
  }

  @Override
  public ProcessingTimeService getProcessingTimeService() {
    return this;
  }

  @Override
  public UserCodeClassLoader getUserCodeClassLoader() {
    return context.getUserCodeClassLoader();
  }

  @Override
  public MailboxExecutor getMailboxExecutor() {
    return context.getMailboxExecutor();
  }

  @Override
  public SinkWriterMetricGroup metricGroup() {
    return context.metricGroup();
  }

  @Override
  public SerializationSchema.InitializationContext asSerializationSchemaInitializationContext() {
    return context.asSerializationSchemaInitializationContext();
  }

  @Override
  public boolean isObjectReuseEnabled() {
    return context.isObjectReuseEnabled();
  }

  @Override
  public <T> TypeSerializer<T> createInputSerializer() {
    return context.createInputSerializer();
  }

  @Override
  public <T> Optional<Consumer<T>> metadataConsumer() {
    return context.metadataConsumer();
  }

  @Override
  public OptionalLong getRestoredCheckpointId() {
    return context.getRestoredCheckpointId();
  }

  @Override
  public JobInfo getJobInfo() {
    return context.getJobInfo();
  }

  @Override
  public TaskInfo getTaskInfo() {
    return context.getTaskInfo();
  }
}
