package io.batchmill.api;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.util.regex.Pattern;

@AnalyzeClasses(packages = "io.batchmill", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
  private static final DescribedPredicate<JavaClass> CORE = inModule("core");
  private static final DescribedPredicate<JavaClass> KAFKA =
      resideInAnyPackage("kafka..", "org.apache.kafka..");

  // The modules' dependencies in Maven already keep Flink and Kafka out of core and formats.
  @ArchTest
  static final ArchRule PACKAGES_HAVE_NO_CYCLES =
      slices().matching("io.batchmill.(**)").should().beFreeOfCycles();

  @ArchTest
  static final ArchRule CORE_READS_NO_CLOCK =
      noClasses()
          .that(CORE)
          // It times the back ends, which all give the same bytes.
          .and()
          .doNotHaveSimpleName("KernelChoice")
          .should()
          .accessTargetWhere(
              anyOf(
                  "java.lang.System.(currentTimeMillis|nanoTime)\\(\\)",
                  "java.time.*\\.(now|dateNow)\\(.*",
                  "java.time.(Clock|InstantSource)\\..*",
                  "java.util.(Date|GregorianCalendar).<init>\\(\\)",
                  "java.util.Calendar.getInstance.*"))
          .because("the same input must give the same bytes");

  @ArchTest
  static final ArchRule CORE_HAS_NO_UNSEEDED_RANDOMNESS =
      noClasses()
          .that(CORE)
          .should()
          .accessTargetWhere(
              anyOf(
                  "java.lang.(Math|StrictMath).random\\(\\)",
                  "java.util.(Random|SplittableRandom).<init>\\(\\)",
                  ".*\\.(ThreadLocalRandom|SecureRandom)\\..*",
                  "java.util.random.*\\.(getDefault\\(\\)|create\\(\\)|of\\(.*)",
                  "java.util.Collections.shuffle\\(java.util.List\\)",
                  "java.util.UUID.randomUUID\\(\\)"))
          .because("the same seed must give the same bytes");

  @ArchTest
  static final ArchRule PACKAGES_ARE_NAMED_FOR_THE_DOMAIN =
      noClasses().should().resideInAnyPackage("..util..", "..utils..", "..common..");

  @ArchTest
  static final ArchRule ONLY_THE_LOCAL_BROKER_USES_KAFKAS_SERVER =
      noClasses()
          .that()
          .resideOutsideOfPackage("io.batchmill.broker..")
          .should()
          .dependOnClassesThat(
              KAFKA.and(
                  not(
                      resideInAnyPackage(
                          "org.apache.kafka.clients..", "org.apache.kafka.common.."))))
          .because("a job on a cluster has the Kafka client only");

  @ArchTest
  static final ArchRule THE_AUDIT_SHARES_NO_SAMPLING_CODE =
      noClasses()
          .that()
          .resideInAnyPackage("io.batchmill.cli.audit..", "io.batchmill.cli.readback..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              "io.batchmill.sampling..",
              "io.batchmill.adjacency..",
              "io.batchmill.plan..",
              "io.batchmill.planner..",
              "io.batchmill.dictionary..",
              "io.batchmill.kernel..")
          .because("a fault in shared code would be on both sides of the comparison");

  private static DescribedPredicate<JavaClass> inModule(String module) {
    return describe(
        "are in " + module,
        type -> type.getSource().orElseThrow().getUri().toString().contains(module + "/target/"));
  }

  private static DescribedPredicate<JavaAccess<?>> anyOf(String... signatures) {
    Pattern pattern = Pattern.compile(String.join("|", signatures));
    return describe(
        "the target matches " + pattern,
        access -> pattern.matcher(access.getTarget().getFullName()).matches());
  }
}
