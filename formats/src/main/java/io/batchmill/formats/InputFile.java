package io.batchmill.formats;

import java.nio.charset.Charset;
import java.nio.file.Path;

/** A file, and how to read it. */
public record InputFile(Path path, Charset charset, ReadingRules rules) {}
