package io.batchmill.jobs.job;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.ConfigConstants;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.PluginUtils;

/** Sets up Flink's file systems for a job in this process, as a cluster does for its own. */
final class FileSystems {
  private FileSystems() {}

  /** Loads the plugins of the folder that the launcher names, and gives them their settings. */
  static void configure(Configuration flink) {
    // Without the variable, Flink would load whatever is under "plugins" in the current folder.
    String plugins = System.getenv(ConfigConstants.ENV_FLINK_PLUGINS_DIR);
    FileSystem.initialize(
        flink,
        plugins != null && Files.isDirectory(Path.of(plugins))
            ? PluginUtils.createPluginManagerFromRootFolder(flink)
            : null);
  }
}
