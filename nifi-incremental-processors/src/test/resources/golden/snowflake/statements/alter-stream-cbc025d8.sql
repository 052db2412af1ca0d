ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/f1b14bb44f173fdfa1ef925f714267a6","clustered":true,"suspended":[]}';
