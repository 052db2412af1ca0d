ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/10cd9438851b3dcda345efc5f7fbf1d0","clustered":false,"suspended":[],"task":null}';
