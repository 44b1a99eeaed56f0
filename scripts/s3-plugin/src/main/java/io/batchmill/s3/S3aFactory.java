package io.batchmill.s3;

import java.io.IOException;
import java.net.URI;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.runtime.fs.hdfs.HadoopFileSystem;
import org.apache.hadoop.fs.s3a.S3AFileSystem;

/** Serves {@code s3://} with Hadoop's S3A client, which gets Flink's settings "s3.*" as its own. */
public final class S3aFactory implements FileSystemFactory {
  private Configuration flink = new Configuration();

  @Override
  public String getScheme() {
    return "s3";
  }

  @Override
  public void configure(Configuration settings) {
    flink = settings;
  }

  @Override
  public FileSystem create(URI uri) throws IOException {
    var hadoop = new org.apache.hadoop.conf.Configuration();
    flink.toMap().forEach((key, value) -> hadoop.set(key.replaceFirst("^s3\\.", "fs.s3a."), value));
    S3AFileSystem client = new S3AFileSystem();
    client.initialize(uri, hadoop);
    return new HadoopFileSystem(client);
  }
}
