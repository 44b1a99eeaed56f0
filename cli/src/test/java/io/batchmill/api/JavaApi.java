package io.batchmill.api;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lists the signatures of the marked types. */
final class JavaApi {
  private static final String OURS = "io.batchmill.";
  private static final Pattern OUR_TYPE = Pattern.compile("io\\.batchmill\\.[\\w.$]*\\w");

  private final Map<Class<?>, List<String>> marked;
  private final Listing listing;
  private final Set<String> listed = new TreeSet<>();
  private final Set<String> mentioned = new TreeSet<>();

  /** Takes each type with the members that its mark is limited to. */
  JavaApi(Map<Class<?>, List<String>> marked, Listing listing) {
    this.marked = marked;
    this.listing = listing;
    marked.forEach(this::addType);
  }

  /** Our types that stand in a listed signature, but have no mark. */
  List<String> unmarked() {
    return mentioned.stream().filter(type -> !listed.contains(type)).toList();
  }

  private void addType(Class<?> type, List<String> only) {
    listed.add(type.getName());
    offer(type, kind(type) + variables(type.getTypeParameters()));
    if (!Modifier.isFinal(type.getModifiers()) && !type.isSealed()) {
      offer(type, "can be extended");
    }
    addSupertypes(type, type);
    Stream.<Member[]>of(type.getConstructors(), type.getMethods(), type.getFields())
        .flatMap(Arrays::stream)
        .filter(member -> member.getDeclaringClass().getName().startsWith(OURS))
        .filter(member -> !member.isSynthetic() && !overridesObject(member))
        .filter(member -> only.isEmpty() || only.contains(name(member)))
        .forEach(member -> addMember(type, member));
    for (Class<?> nested : type.getClasses()) {
      if (only.isEmpty() && type.equals(nested.getDeclaringClass())) {
        addType(nested, only);
      }
    }
    if (!type.isSealed()) {
      Arrays.stream(type.getMethods())
          .filter(method -> Modifier.isAbstract(method.getModifiers()))
          .forEach(method -> listing.requires(type.getName(), name(method) + parameters(method)));
    }
  }

  private static String kind(Class<?> type) {
    if (type.isInterface()) {
      return "interface";
    } else if (type.isEnum() || type.isRecord()) {
      return type.isEnum() ? "enum" : "record";
    }
    return Modifier.isAbstract(type.getModifiers()) ? "abstract class" : "class";
  }

  /** An unmarked supertype may go, so long as the members that it gave stay. */
  private void addSupertypes(Class<?> owner, Class<?> type) {
    List<Class<?>> raw = new ArrayList<>(List.of(type.getInterfaces()));
    List<Type> generic = new ArrayList<>(List.of(type.getGenericInterfaces()));
    if (type.getSuperclass() != null && !type.isEnum() && !type.isRecord()) {
      raw.add(type.getSuperclass());
      generic.add(type.getGenericSuperclass());
    }
    for (int i = 0; i < raw.size(); i++) {
      Class<?> supertype = raw.get(i);
      if (supertype.getName().startsWith(OURS) && !marked.containsKey(supertype.getNestHost())) {
        addSupertypes(owner, supertype);
      } else if (supertype != Object.class) {
        offer(owner, "extends " + spelt(generic.get(i)));
      }
    }
  }

  private void addMember(Class<?> type, Member member) {
    String start = Modifier.isStatic(member.getModifiers()) ? "static " : "";
    if (member instanceof Field field) {
      offer(type, start + spelt(field.getGenericType()) + " " + field.getName());
      return;
    }
    Executable call = (Executable) member;
    Type[] thrown = call.getGenericExceptionTypes();
    offer(
        type,
        start
            + (variables(call.getTypeParameters()) + " ").stripLeading()
            + (call instanceof Method method ? spelt(method.getGenericReturnType()) + " " : "")
            + name(call)
            + parameters(call)
            + (thrown.length == 0 ? "" : " throws " + spelt(", ", thrown)));
  }

  private void offer(Class<?> type, String what) {
    OUR_TYPE.matcher(what).results().map(MatchResult::group).forEach(mentioned::add);
    listing.offers(type.getName(), what);
  }

  private static boolean overridesObject(Member member) {
    return Set.of("equals", "hashCode", "toString").contains(member.getName());
  }

  private static String name(Member member) {
    return member instanceof Method || member instanceof Field ? member.getName() : "new";
  }

  private static String parameters(Executable call) {
    String types = spelt(", ", call.getGenericParameterTypes());
    return "(" + (call.isVarArgs() ? types.replaceFirst("\\[]$", "...") : types) + ")";
  }

  private static String variables(TypeVariable<?>[] variables) {
    return variables.length == 0
        ? ""
        : Arrays.stream(variables)
            .map(variable -> variable.getName() + " extends " + spelt(" & ", variable.getBounds()))
            .map(variable -> variable.replaceFirst(" extends Object$", ""))
            .collect(joining(", ", "<", ">"));
  }

  private static String spelt(String separator, Type[] types) {
    return Arrays.stream(types).map(JavaApi::spelt).collect(joining(separator));
  }

  private static String spelt(Type type) {
    return type.getTypeName().replaceAll("java\\.(lang|util|util\\.function)\\.(?=[A-Z])", "");
  }
}
