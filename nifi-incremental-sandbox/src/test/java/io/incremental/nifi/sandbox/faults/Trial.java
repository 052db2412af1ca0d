package io.incremental.nifi.sandbox.faults;

import io.incremental.nifi.sandbox.Project;
import io.incremental.nifi.sandbox.Wait;
import io.incremental.nifi.sandbox.server.NiFiServer;
import io.incremental.nifi.sandbox.server.ServerOptions;
import io.incremental.nifi.testing.PostgresInstallation;
import io.incremental.nifi.testing.PostgresServer;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Runs every workload on a NiFi and a PostgreSQL of its own, while faults strike them. */
final class Trial implements AutoCloseable {
    private static final int THREADS = 20;

    private final List<Workload> workloads = Workload.all();
    private final List<Job> jobs = new ArrayList<>();
    private final List<PoolHog> hogs = new ArrayList<>();
    private final PostgresServer postgres;
    private final Relay relay;
    private final NiFiServer nifi;
    private final ServerLog log;

    Trial(PostgresInstallation installation) throws IOException {
        postgres = PostgresServer.start(installation, PostgresServer.Fsync.ON, "wal_level = logical");
        relay = new Relay(postgres.newDatabase());
        nifi = NiFiServer.start(ServerOptions.in(Project.emptyFolder("faults")).withQuickStart());
        log = new ServerLog(nifi.log());
    }

    /** @param faults those that struck, each while its statement was held or its commit unanswered */
    record Outcome(List<Fault> faults, long writes, long succeeded, long failed, List<String> problems) {}

    Outcome run(int count, long seed, Consumer<String> progress) throws Exception {
        Random random = new Random(seed);
        List<Fault> faults = Fault.plan(count, workloads, random);
        startJobs(random);
        for (int index = 0; index < count; index++) {
            Fault fault = faults.get(index);
            progress.accept("%d. %s in %s, %s %s"
                    .formatted(
                            index + 1,
                            fault.kind(),
                            jobs.get(fault.job()),
                            fault.afterCommit() ? "after the commit of" : "during",
                            fault.gate()));
            strike(fault);
        }
        long writes = 0;
        for (Job job : jobs) {
            writes += job.stop();
        }
        List<String> problems = new ArrayList<>();
        jobs.forEach(job -> problems.addAll(job.problems()));
        problems.addAll(log.unexpectedErrors());
        return new Outcome(faults, writes, runs("SUCCESS"), runs("FAILED"), problems);
    }

    @Override
    public void close() throws IOException {
        jobs.forEach(Job::close);
        nifi.kill();
        relay.close();
        postgres.close();
    }

    private void startJobs(Random random) {
        nifi.canvas().allowThreads(THREADS);
        for (Workload workload : workloads) {
            String url = postgres.newDatabase();
            Job job = new Job(workload, workload.place(nifi.canvas()), url, relay.detour(url), random.nextLong());
            jobs.add(job);
            hogs.add(new PoolHog(job));
        }
        Job.startAll(jobs);
        nifi.awaitSaved();
    }

    private void strike(Fault fault) throws SQLException {
        Job job = jobs.get(fault.job());
        Gate gate = job.gate(fault.gate());
        try {
            Gate.Session session = gate.awaitSession();
            Relay.Line line = relay.line(session.clientPort());
            if (fault.afterCommit()) {
                line.loseNextCommit();
                gate.close();
                Wait.until("the commit", line::lostACommit);
            }
            switch (fault.kind()) {
                case KILL_NIFI -> nifi.kill();
                case RESTART_POSTGRESQL -> postgres.restart();
                case CUT_CONNECTION -> line.cut();
                case TERMINATE_SESSION ->
                    job.warehouse().execute("SELECT pg_terminate_backend(%d, 10000)".formatted(session.pid()));
                case EXHAUST_POOL -> {
                    hogs.get(fault.job()).exhaust(gate, log);
                    nifi.awaitSaved();
                }
            }
            if (fault.afterCommit()) {
                line.cut();
            }
        } finally {
            gate.close();
        }
        if (fault.kind() == Fault.Kind.KILL_NIFI) {
            nifi.restart();
        }
    }

    private long runs(String status) {
        return jobs.stream().mapToLong(job -> job.runs(status)).sum();
    }
}
