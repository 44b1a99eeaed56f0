package io.batchmill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a type that programs may rely on: its name, its public members and its public nested types
 * work in every later release. Anything else may change.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface PublicApi {
  /** If not empty, only these members are public API. {@code new} stands for the constructors. */
  String[] only() default {};
}
