package minos;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs the tests of JUnit 3 and 4. */
public final class Junit4 extends RunListener {
    private final Judge judge;
    /** The class that is being run, with which the name of each of its tests starts. */
    private final String top;
    private Throwable failure;
    private boolean isSkipped;

    private Junit4(Judge judge, String top) {
        this.judge = judge;
        this.top = top;
    }

    public static void main(String[] arguments) throws Exception {
        Judge judge = new Judge();
        for (String name : judge.classes) {
            Class<?> type = Class.forName(name, false, Junit4.class.getClassLoader());
            boolean isWanted = judge.wanted.isEmpty() || judge.wanted.stream().anyMatch(test -> test.startsWith(name + "/") || test.equals(name));
            if (isWanted && hasTests(type)) new Junit4(judge, name).run(type);
        }
        judge.stop("done", "", "");
    }

    private static boolean hasTests(Class<?> type) {
        return !Modifier.isAbstract(type.getModifiers())
            && (type.isAnnotationPresent(RunWith.class)
                || junit.framework.TestCase.class.isAssignableFrom(type)
                || Arrays.stream(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(Test.class)));
    }

    private void run(Class<?> type) {
        judge.send("begin", top);
        JUnitCore core = new JUnitCore();
        core.addListener(this);
        core.run(Request.aClass(type).filterWith(new Filter() {
            @Override
            public boolean shouldRun(Description test) {
                return !test.isTest() || judge.wanted.isEmpty() || judge.wanted.contains(name(test));
            }

            @Override
            public String describe() {
                return "the chosen tests";
            }
        }));
    }

    private String name(Description test) {
        boolean isTest = test.getMethodName() != null && !test.getMethodName().equals("initializationError");
        return isTest ? top + "/" + test.getClassName() + "/" + test.getMethodName().replace('\n', ' ') : top;
    }

    @Override
    public void testRunStarted(Description all) {
        list(all);
        judge.send("begin", top);
    }

    private void list(Description test) {
        if (!name(test).equals(top)) {
            judge.send("found", name(test), Judge.label(test.getClassName(), test.getMethodName().split("\\[")[0]));
        }
        test.getChildren().forEach(this::list);
    }

    @Override
    public void testStarted(Description test) {
        failure = null;
        isSkipped = false;
        judge.begin(name(test));
    }

    @Override
    public void testFailure(Failure failed) {
        if (name(failed.getDescription()).equals(top)) judge.end(top, failed.getException());
        if (failure == null) failure = failed.getException();
    }

    @Override
    public void testAssumptionFailure(Failure failed) {
        if (name(failed.getDescription()).equals(top)) judge.skip(top);
        isSkipped = true;
    }

    @Override
    public void testIgnored(Description test) {
        judge.skip(name(test));
    }

    @Override
    public void testFinished(Description test) {
        if (isSkipped) judge.skip(name(test));
        else judge.end(name(test), failure);
    }
}
