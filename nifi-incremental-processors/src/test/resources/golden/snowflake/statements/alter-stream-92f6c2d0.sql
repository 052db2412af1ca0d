ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/417426c855b13751a4efa2c041c996ae","clustered":false,"suspended":[],"task":null}';
