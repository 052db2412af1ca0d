ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/c56a2099fcc536d287cdc182f1d30c98","clustered":false,"suspended":["TGT__TASK"]}';
