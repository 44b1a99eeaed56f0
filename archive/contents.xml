<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>zip</format>
  </formats>

  <fileSets>
    <fileSet>
      <directory>..</directory>
      <outputDirectory/>
      <includes>
        <include>batchmill</include>
        <include>scripts/tornado-flags</include>
      </includes>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>..</directory>
      <outputDirectory/>
      <includes>
        <include>scripts/jdk.sh</include>
        <include>scripts/class-data.sh</include>
        <include>jobs/jvm.args</include>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>docs/**</include>
      </includes>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
    </dependencySet>
  </dependencySets>
</assembly>
