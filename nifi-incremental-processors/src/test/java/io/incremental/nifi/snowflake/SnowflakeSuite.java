package io.incremental.nifi.snowflake;

import io.incremental.nifi.contract.ContractSuite;
import io.incremental.nifi.contract.TestWarehouse;
import org.junit.jupiter.api.Nested;

/** Every contract, and those that only Snowflake has. */
abstract class SnowflakeSuite extends ContractSuite {
    @Nested
    class SnowflakeTypes extends SnowflakeTypesContract {
        @Override
        protected TestWarehouse open() {
            return SnowflakeSuite.this.open();
        }
    }

    @Nested
    class Conversions extends ConversionContract {
        @Override
        protected TestWarehouse open() {
            return SnowflakeSuite.this.open();
        }
    }
}
