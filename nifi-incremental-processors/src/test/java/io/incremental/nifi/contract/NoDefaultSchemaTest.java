package io.incremental.nifi.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.incremental.nifi.snowflake.TranslatedSnowflake;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

/** A Snowflake connection that names no schema. A view still finds plain names in its own. */
class NoDefaultSchemaTest extends WindowQueryFixture {
    @Override
    protected TestWarehouse open() {
        TestWarehouse snowflake = new TranslatedSnowflake();
        return proxy(TestWarehouse.class, (proxy, method, arguments) -> {
            Object result = method.invoke(snowflake, arguments);
            return method.getName().equals("watch") ? withoutSchema(result) : result;
        });
    }

    private static Connection withoutSchema(Object connection) {
        return proxy(
                Connection.class,
                (proxy, method, arguments) ->
                        method.getName().equals("getSchema") ? null : method.invoke(connection, arguments));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Test
    void aWindowThatAViewNamesPlainlyGivesWholeGroups() {
        sales("");
        start().through(stage("Source", "src")).failed("INVALID_SETTING", "the connection has none");
        Step[] job = {
            incremental("Source", "work.src", "View Name", "work.recent", "Persistent Table", "work.tgt"),
            query(TOTALS.replace("$source", "recent")).with("View Name", "work.totals"),
            stage(BY_ID).with("Table Name", "work.tgt")
        };
        start().through(job).succeeded();

        insert("src", "(3, 1, 5, 30)");
        start().through(job).succeeded();

        assertThat(target()).containsExactly("1|15", "2|7");
    }
}
