package minos;

import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the tests of JUnit 5. A test's name is its unique id, which starts with its container's. */
public final class Junit5 implements TestExecutionListener {
    private final Judge judge;
    private TestPlan plan;

    private Junit5(Judge judge) {
        this.judge = judge;
    }

    public static void main(String[] arguments) throws Exception {
        Judge judge = new Judge();
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        request.configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        if (judge.wanted.isEmpty() || judge.wanted.contains("")) {
            judge.classes.forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
        } else {
            judge.wanted.forEach(id -> request.selectors(DiscoverySelectors.selectUniqueId(id)));
        }
        LauncherFactory.create().execute(request.build(), new Junit5(judge));
        judge.stop("done", "", "");
    }

    @Override
    public void testPlanExecutionStarted(TestPlan all) {
        plan = all;
        all.getRoots().forEach(root -> all.getDescendants(root).forEach(this::dynamicTestRegistered));
    }

    @Override
    public void dynamicTestRegistered(TestIdentifier test) {
        if (test.isTest()) judge.send("found", test.getUniqueId(), label(test));
    }

    /** By its method, since a display name may hold the values of a hidden test. */
    private String label(TestIdentifier test) {
        Optional<MethodSource> method = test.getSource().filter(MethodSource.class::isInstance).map(MethodSource.class::cast);
        return method.map(source -> Judge.label(source.getClassName(), source.getMethodName()))
            .orElseGet(() -> plan.getParent(test).map(this::label).orElse("test"));
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) judge.begin(test.getUniqueId());
        else judge.send("begin", test.getUniqueId());
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        judge.skip(test.getUniqueId());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            judge.skip(test.getUniqueId());
        } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            judge.end(test.getUniqueId(), result.getThrowable().orElseGet(AssertionError::new));
        } else if (test.isTest()) {
            judge.end(test.getUniqueId(), null);
        }
    }
}
